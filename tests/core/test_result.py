import json

from lightforensics import Result


def test_a_record_from_a_later_release_opens(spliced_result):
    record = json.loads(spliced_result.line())
    face = record["faces"][0]
    for part in (record, record["settings"], record["picture"], record["pairs"][0], face):
        part["novelty"] = [1]
    record["method"] = record["settings"]["method"] = "novelty"
    result = Result.from_record(record)
    assert (result.faces, result.pairs, result.picture) == (
        spliced_result.faces,
        spliced_result.pairs,
        spliced_result.picture,
    )
    face["lighting"]["colour"]["novelty"] = face["lighting"]["harmonics"]["main_light"]["novelty"] = 1
    assert Result.from_record(record).faces[0].light == spliced_result.faces[0].light


def test_a_record_with_fewer_fields_gets_defaults(spliced_result):
    record = json.loads(spliced_result.line())
    del record["pairs"], record["capped"], record["settings"]["region"], record["picture"]["turned"]
    del record["faces"][0]["added"], record["faces"][0]["lighting"]
    result = Result.from_record(record)
    assert (result.pairs, result.capped, result.picture.turned, result.faces[0].added) == ((), False, 0, False)
    assert (result.terms, result.flagged) == (spliced_result.terms, spliced_result.flagged)
    assert result.faces[0].light.bearing is None
