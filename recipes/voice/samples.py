"""Write the samples in docs/samples/: each speaker reads the same lines."""

from pathlib import Path

import huamei

TEXT = """你好，我是画眉，你想听点儿什么？今天是1月2日。
我哋聽日一齊去飲茶，好唔好？
I also speak English. Would you like to hear a story?"""

if __name__ == "__main__":
    voice = huamei.load()
    for speaker in voice.info.speakers:
        path = Path(__file__).parents[2] / "docs" / "samples" / f"{speaker}.mp3"
        voice.say(TEXT, speaker=speaker).save(path)
