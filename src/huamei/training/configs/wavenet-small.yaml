# Seven narrow layers that make four subbands a step: for a CPU.
vocoder:
  family: wavenet
  crop: 6
budget: {minutes: 30}
crops: 8
vocoder_optimiser: {rate: 4.0e-3, betas: [0.9, 0.98], weight_decay: 0.01}
