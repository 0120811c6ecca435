"""Clock times and durations, and the ratios and scores that look like them."""

import re

from huamei.text.normalize.context import after, before, left, near, right
from huamei.text.normalize.rules import CHINESE, DIGIT, END, ENGLISH, STOP, TO, Match, Said, rule
from huamei.text.normalize.units import counted, unit_name
from huamei.text.normalize.words import Words

MERIDIEM = rf" ?(?P<half>[AaPp])(?:\. ?[Mm](?![A-Za-z]){STOP}|[Mm](?![A-Za-z]))"
CLOCK = (
    rf"(?P<time>(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.])(?P<minute>[0-5]\d)"
    rf"(?::(?P<second>[0-5]\d))?)?(?![.:]?\d)(?:{MERIDIEM})?)(?P<to>{TO}(?=\d))?"
)


def spell_time(m: Match, say: Words) -> str:
    """A match of CLOCK."""
    hour, minute, second = str(int(m["hour"])), m["minute"] or "00", m["second"]
    half = (m["half"] or "").lower()
    if say.chinese:
        said = (say("two") if hour == "2" else say.cardinal(hour)) + say("o'clock")
        if minute != "00" or second:
            said += _sixtieths(minute, say) + ("" if after(m, "minute") else "分")
        said += _sixtieths(second, say) + "秒" if second else ""
        if half and int(hour) < 13 and not before(m, "time of day"):
            said = say("noon" if (hour, half) == ("12", "p") else half + "m") + said
        return said
    if second and not half and not before(m, "clock"):
        return spell_duration(say, h=hour, min=minute, s=second)
    return say.join(
        say.cardinal(hour),
        say.year(minute) if minute != "00" else "" if half and not second else say("o'clock"),
        f"and {spell_duration(say, s=second)}" if second and second != "00" else "",
        half and say.letters(half + "m"),
    )


def _sixtieths(digits: str, say: Words) -> str:
    return say.digits(digits) if "00" < digits < "10" else say.cardinal(digits)


def spell_duration(say: Words, **parts: str | None) -> str:
    said = []
    for unit, digits in parts.items():
        if digits:
            digits = re.sub(r"^0+(?=\d)", "", digits)
            said.append(say.join(counted(digits, say), unit_name(unit, say, digits != "1") or ""))
    if len(said) > 1 and not say.chinese:
        said.insert(-1, "and")
    return say.join(*said)


@rule(
    DIGIT,
    r"(?:(?P<h>\d\d?):)?(?P<min>\d{1,3}):(?P<s>[0-5]\d)(?P<part>\.\d{1,3})?(?![:.]?\d)",
    needs=":",
)
def elapsed(m: Match, say: Words) -> Said:
    """
    zh 视频时长03:25 -> 视频时长三分二十五秒
    en ran it in 3:59.4 -> ran it in three minutes and fifty nine point four seconds
    """
    is_race = m["part"] and not m["h"] and not near(m, "ratio")
    if not (is_race or before(m, "elapsed", linked=True)):
        return None
    said = spell_duration(say, h=m["h"], min=m["min"], s=m["s"] + (m["part"] or ""))
    return re.sub("分[钟鐘]", "分", said)


@rule(
    DIGIT,
    rf"(?P<chapter>\d{{1,3}}):(?P<verse>[1-9]\d{{0,2}})(?:-(?P<last>\d{{1,3}}))?{END}",
    ENGLISH,
    ":",
)
def verse(m: Match, say: Words) -> Said:
    """
    en Psalm 23:1-4 -> Psalm twenty three, one to four
    """
    if not before(m, "scripture") or re.match(r":| ?[AaPp]\.?[Mm]\b", right(m, 5)):
        return None
    said = f"{say.cardinal(m['chapter'])}, {say.cardinal(m['verse'])}"
    return say.join(said, say("to"), say.cardinal(m["last"])) if m["last"] else said


@rule(DIGIT, r"(?P<hour>0\d)(?P<minute>[0-5]\d) ?(?:hrs|hours)\b", ENGLISH, needs="h")
def military(m: Match, say: Words) -> Said:
    """
    en at 0630 hrs -> at oh six thirty hours
    """
    minute = "hundred" if m["minute"] == "00" else say.year(m["minute"])
    return say.join(say.year(m["hour"]), minute, "hours")


@rule(DIGIT, CLOCK, needs=":mM")
def clock(m: Match, say: Words) -> Said:
    """
    zh 9:00-17:30 -> 九点到十七点三十分
    zh 2:05pm -> 下午两点零五分
    yue 7:45 a.m.出發 -> 上晝七點四十五分出發
    en at 6:05 p.m. -> at six oh five P M.
    en 9am-5pm -> nine A M to five P M
    en 7:00 -> seven o'clock
    en 2:03:01 -> two hours three minutes and one second
    """
    if not m["half"]:
        is_sure = m["second"] or m["to"] or m["hour"][0] == "0" or before(m, "time of day")
        if m["mark"] != ":" or (not is_sure and _is_ratio(m)):
            return None
    said = spell_time(m, say)
    if say.chinese and m.string.startswith(said[-1], m.end("time")):
        said = said[:-1]
    return {"time": said, "to": say("to")}


def _is_ratio(m: Match) -> bool:
    is_score = before(m, "score", linked=True) or after(m, "beat")
    return is_score or near(m, "ratio")


@rule(DIGIT, rf"(?P<hour>\d\d?)(?P<to>{TO})\d\d?(?::\d\d)? ?[AaPp]\.?[Mm]\b", needs="mM")
def hours(m: Match, say: Words) -> Said:
    """
    en 9-5pm -> nine to five P M
    """
    hour = counted(m["hour"], say)
    return {"hour": hour + say("o'clock") if say.chinese else hour, "to": say("to")}


@rule(
    DIGIT,
    r"(?:(?P<h>\d{1,3})h ?(?=\d))?"
    r"(?:(?P<min>\d{1,3})m(?:in)?(?: ?(?=\d+s))?)?(?:(?P<s>\d\d?)s)?\b",
    needs="hs",
)
def duration(m: Match, say: Words) -> Said:
    """
    en 1h30m -> one hour and thirty minutes
    zh 2m15s -> 两分钟十五秒
    """
    parts = m.groupdict()
    return spell_duration(say, **parts) if sum(map(bool, parts.values())) > 1 else None


@rule(
    DIGIT,
    rf"\d{{1,9}}(?:\.\d{{1,4}})?(?:(?::| : )\d{{1,9}}(?:\.\d{{1,4}})?){{1,5}}{END}",
    needs=":",
)
def ratio(m: Match, say: Words) -> Said:
    """
    zh 比分是21:19 -> 比分是二十一比十九
    zh 按1:2:2混合 -> 按一比二比二混合
    en a 16:9 screen -> a sixteen to nine screen
    en a ratio of 1:20 -> a ratio of one to twenty
    """
    joint = say.gap + say("versus") + say.gap
    return joint.join(say.number(part.strip()) for part in m[0].split(":"))


@rule(DIGIT, rf"0(?P<digit>\d){END}", CHINESE, needs="月日号点时分秒")
def padded(m: Match, say: Words) -> Said:
    """A leading zero is said in minutes and seconds, but not in months, days and hours.

    zh 06月02日08时05分 -> 六月二日八时零五分
    """
    is_day = right(m) in ("月", "日", "点", "时") or left(m) == "月"
    return say.cardinal(m["digit"]) if is_day else None
