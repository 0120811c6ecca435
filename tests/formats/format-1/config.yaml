acoustic:
  family: convolutional
  encoder: {width: 4, hidden: 4, depth: 1, kernel: 3}
  duration: {width: 4, hidden: 4, depth: 1, kernel: 3}
  melody: {width: 4, hidden: 4, depth: 1, kernel: 3}
  decoder: {width: 4, hidden: 4, depth: 1, kernel: 3}
vocoder:
  family: source-filter
  stack: {width: 4, hidden: 4, depth: 1, kernel: 3}
  rank: 1
