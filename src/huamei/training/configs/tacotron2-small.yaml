# Tacotron 2 for a CPU. Its sizes are the defaults in models/tacotron2.py and models/tacotron_base.py.
acoustic:
  family: tacotron2
  reduction: [[0, 6], [0.4, 4], [0.7, 3]] # share of the budget, frames a step
  guide: durations
  shortcut: true # without it, an hour of speech teaches its own words and few others
budget: {minutes: 30}
batch_frames: 4000 # the decoder's loop costs much the same for a few clips as for a dozen
acoustic_optimiser: {rate: 0.004, muon: true}
