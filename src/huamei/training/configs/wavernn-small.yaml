# A GRU of 128 units that makes four subbands a step: for a CPU.
vocoder:
  family: wavernn
  crop: 12 # frames; trained on a few, its state drifts when it runs for longer
budget: {minutes: 30}
crops: 10
vocoder_optimiser: {rate: 4.0e-3, betas: [0.9, 0.98], weight_decay: 0.01, muon: true}
