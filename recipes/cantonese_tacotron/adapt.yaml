# Goes on from a trained Tacotron 2, of either size: the sizes left out are those of --from.
acoustic:
  family: tacotron2
  reduction: [[0, 3]] # where tacotron2-small ends; its attention has already formed
batch_frames: 4000
acoustic_optimiser: {rate: 0.004, muon: true}
adaptation_rate: 1 # a new language has far to go
rehearsal: 0 # the voice is for Cantonese, and is compared with one that heard nothing else
