"""Where a pickle of release 0.1 looks for `Clip`."""

import guidenb

Clip = guidenb.Clip
