import os
import shutil
import wave

import pytest
from playwright.sync_api import expect, sync_playwright

from huamei.text import FrontEnd

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        sandbox = os.geteuid() != 0  # root cannot have one
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=sandbox)
        yield browser
        browser.close()


def visit(browser, server, **settings):
    page = browser.new_page(**settings)
    page.set_default_timeout(60_000)
    page.faults = []
    page.on("pageerror", lambda e: page.faults.append(e))
    page.on("request", lambda r: server.url in r.url or page.faults.append(r.url))
    page.goto(server.url)
    return page


def download(page, link, folder):
    with page.expect_download() as pending:
        page.click(link)
    pending.value.save_as(path := folder / pending.value.suggested_filename)
    return path


def test_speak_follow_correct_and_download(browser, server, tmp_path):
    page = visit(browser, server, locale="en-US")
    text = "😀他去银行，这样也行。涨了5%ก。<img src=x>"
    page.fill("#text", text)
    page.select_option("#voice", index=1)
    page.get_by_role("button", name="Speak").click()
    expect(page.locator("#words small").nth(3)).to_have_text("hang2")
    page.wait_for_selector(".heard")
    expect(page.locator("#words button", has_text="5%")).to_contain_text("bai3 fen1 zhi1 wu3")
    assert "ก" in page.locator("#words del").all_inner_texts()
    assert page.locator("img").count() == 0

    hang = page.locator("#words button", has_text="行")
    hang.nth(1).click()
    page.fill("#reading", "nonsense")
    page.click("#apply")
    expect(page.locator("#refused")).to_contain_text("pinyin")
    page.fill("#reading", "héng")
    page.click("#apply")
    expect(hang.locator("small")).to_have_text(["hang2", "heng2"])

    with wave.open(str(download(page, "#wav", tmp_path))) as sound:
        assert 2 * sound.getnframes() + 44 == (tmp_path / "speech.wav").stat().st_size
    assert "他去银行" in download(page, "#srt", tmp_path).read_text("utf-8")
    units = FrontEnd(download(page, "#tsv", tmp_path)).read(text).units
    assert [unit.lexical for unit in units if unit.text == "行"] == ["hang2", "heng2"]

    page.click("#corrections button")
    expect(hang.locator("small")).to_have_text(["hang2", "xing2"])
    hang.first.click()
    page.locator("#choices").get_by_text("xing2").click()
    expect(hang.locator("small")).to_have_text(["xing2", "xing2"])
    page.fill("#text", "。。。")
    page.click("#speak")
    expect(page.locator("#error")).to_contain_text("nothing to speak")
    assert page.faults == []


def test_in_chinese_on_a_phone_with_a_key(browser, guarded):
    page = visit(browser, guarded, locale="zh-CN", viewport={"width": 360, "height": 740})
    page.fill("#key", guarded.key)
    page.get_by_role("button", name="使用").click()
    expect(page.locator("#unlock")).to_be_hidden()
    page.get_by_role("button", name="朗读").click()
    expect(page.locator("#words small").first).to_have_text("ni2")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("#switch")
    expect(page.locator("#speak")).to_have_text("Speak")
    assert page.faults == []
