# HiFi-GAN V3: fewer layers, more widely dilated. It needs a GPU.
vocoder:
  family: hifigan
  width: 256
  rates: [8, 8, 4]
  kernels: [3, 5, 7]
  dilations: [[1, 2], [2, 6], [3, 12]]
  paired: false
budget: {steps: 2500000}
crops: 16
batch_frames: 8000
checkpoint_seconds: 600
vocoder_optimiser: {rate: 2.0e-4, betas: [0.8, 0.99], weight_decay: 0.01, clip: 1000}
critic_optimiser: {rate: 2.0e-4, betas: [0.8, 0.99], weight_decay: 0.01, clip: 1000}
