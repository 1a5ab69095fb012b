import sys

from support import ROOT

sys.path.append(str(ROOT))  # `training` isn't installed. Last, so that an installed package is still the one tested
