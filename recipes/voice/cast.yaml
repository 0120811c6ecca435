# The rows of the trained run that ship, under their public names. The first speaker is the default.
speakers:
  heron:
    from: heron
    description: male, synthetic; at home in Mandarin
    prosody: {zh: mandarin-2, yue: cantonese-2, en: english-1}
  lark:
    from: lark
    description: female, synthetic; at home in Mandarin
    prosody: {zh: mandarin-1, yue: cantonese-1, en: english-1}
  robin:
    from: af_heart
    description: female, synthetic; at home in English
    prosody: {zh: mandarin-1, yue: cantonese-1, en: english-1}
prosodies:  # Mandarin takes real people's, whose tones are clearer than the teacher's
  mandarin-1: {from: cv015, pace: 0.95}
  mandarin-2: {from: cv013, pace: 0.97}
  cantonese-1: {from: hbl_p00006, pace: 1.12}
  cantonese-2: {from: hbl_p00007, pace: 1.2}
  english-1: {from: af_heart, pace: 0.87}
