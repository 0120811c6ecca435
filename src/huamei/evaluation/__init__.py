"""Judging speech: error rate, predicted quality, distance from a recording, speaker similarity.

`scores.score` judges speech from any source; `voice.evaluate` has a voice speak and judges that.
"""
