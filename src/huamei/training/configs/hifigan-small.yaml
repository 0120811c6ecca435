# V3 at half the width, with narrow discriminators that join in late: for a CPU.
vocoder:
  family: hifigan
  width: 128
  rates: [8, 8, 4]
  kernels: [3, 5, 7]
  dilations: [[1, 2], [2, 6], [3, 12]]
  paired: false
  critic_width: 32
  crop: 16
budget: {minutes: 30}
crops: 6
vocoder_optimiser: {rate: 2.0e-3, weight_decay: 0.01}
critic_optimiser: {start: 0.6}
