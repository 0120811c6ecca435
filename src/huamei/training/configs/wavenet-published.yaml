# Three cycles of dilations from 1 to 512, one sample a step. It needs a GPU.
vocoder:
  family: wavenet
  bands: 1
  layers: 10
  cycles: 3
  width: 256
  skip: 256
  hidden: 256
  conditioning: 80
  crop: 32
budget: {steps: 500000}
crops: 8
checkpoint_seconds: 600
vocoder_optimiser: {rate: 2.0e-4, betas: [0.9, 0.999], weight_decay: 0.01}
