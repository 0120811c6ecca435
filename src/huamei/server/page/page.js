// Whatever comes from the user or the server goes into the page as text, never as markup.
const $ = (id) => document.getElementById(id);
const make = (tag, fields, ...children) => {
  const element = Object.assign(document.createElement(tag), fields);
  element.append(...children);
  return element;
};

let key = "";
let voices = [];
let corrections = []; // [word, reading, language]
let shown = { characters: [], spans: [] }; // offsets count code points, so text is an array
let chosen = null; // the span being corrected
let speaking = null; // the AbortController of the request in progress

function translate(chinese) {
  document.documentElement.lang = chinese ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-zh]")) {
    element.dataset.en ??= element.textContent;
    element.textContent = element.dataset[chinese ? "zh" : "en"];
  }
}

async function call(path, body, signal) {
  const response = await fetch(`v1/audio/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: body && JSON.stringify(body),
    signal,
  });
  $("unlock").hidden = response.status !== 401;
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error?.message ?? `HTTP ${response.status}`);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line.slice("data: ".length));
  }
}

// Runs an action, and shows its failure in `place`.
const guarded = (action, place = "error") => async (event) => {
  event?.preventDefault();
  $(place).textContent = "";
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") $(place).textContent = error.message;
  }
};

async function loadVoices() {
  voices = (await (await call("voices")).json()).voices;
  $("voice").replaceChildren(
    ...voices.map((voice) => make("option", { value: voice.id, title: voice.description }, voice.name)),
  );
  showStyles();
}

function showStyles() {
  const { styles } = voices[$("voice").selectedIndex];
  $("style").replaceChildren($("style").options[0], ...styles.map((style) => new Option(style)));
  $("styled").hidden = !styles.length;
}

const request = (lexicon) => ({
  input: $("text").value,
  voice: $("voice").value,
  language: $("language").value,
  style: $("style").value || null,
  speed: Number($("speed").value),
  pitch: Number($("pitch").value),
  lexicon,
});

async function speak() {
  speaking?.abort();
  const { signal } = (speaking = new AbortController());
  const asked = request(corrections);
  const streamed = { ...asked, response_format: "wav", stream_format: "sse", timestamps: true };
  const parts = [], words = [];
  try {
    $("status").textContent = "…";
    const reading = await (await call("readings", asked, signal)).json();
    for await (const event of events(await call("speech", streamed, signal))) {
      if (event.error) throw new Error(event.error.message);
      if (event.audio) parts.push(Uint8Array.from(atob(event.audio), (c) => c.charCodeAt(0)));
      if (event.words?.length) {
        words.push(...event.words);
        $("status").textContent = `${Math.floor((100 * words.length) / reading.units.length)}%`;
      }
      if (event.subtitles) {
        showWords([...asked.input], reading, words);
        $("audio").src = offer("wav", withTrueSizes(parts), "audio/wav");
        offer("srt", [event.subtitles.srt], "application/x-subrip");
        offer("vtt", [event.subtitles.vtt], "text/vtt");
        $("result").hidden = false;
        $("audio").play().catch(() => {}); // a browser may want the play button pressed
        return;
      }
    }
    throw new Error("the connection broke");
  } finally {
    if (!signal.aborted) $("status").textContent = "";
  }
}

// A streamed WAV cannot know its length, but a saved one should.
function withTrueSizes(parts) {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  const header = new DataView(parts[0].buffer);
  header.setUint32(4, size - 8, true);
  header.setUint32(40, size - 44, true);
  return parts;
}

function offer(id, parts, type) {
  URL.revokeObjectURL($(id).href);
  return ($(id).href = URL.createObjectURL(new Blob(parts, { type })));
}

// A span is a stretch of the text as typed, with all that it is read as: 5% has four syllables.
function showWords(characters, reading, words) {
  const spans = [];
  reading.units.forEach((unit, index) => {
    if (!spans.length || unit.start >= spans.at(-1).end) {
      spans.push({ start: unit.start, end: unit.end, units: [], from: words[index].start_time });
    }
    const span = spans.at(-1);
    span.units.push(unit);
    span.end = Math.max(span.end, unit.end);
    span.until = words[index].end_time;
  });
  const nodes = [];
  const slice = (start, end) => characters.slice(start, end).join("");
  let at = 0;
  for (const span of [...spans, ...reading.skipped].sort((a, b) => a.start - b.start)) {
    span.text = slice(Math.max(at, span.start), span.end);
    nodes.push(slice(at, span.start), span.units ? wordButton(span) : make("del", {}, span.text));
    at = Math.max(at, span.end);
  }
  $("words").replaceChildren(...nodes, slice(at));
  $("skipped").hidden = !reading.skipped.length;
  shown = { characters, spans };
}

function wordButton(span) {
  const said = span.units.map((unit) => (unit.lang === "en" ? unit.text : unit.spoken)).join(" ");
  const note = said.toLowerCase() === span.text.toLowerCase() ? "" : said;
  const fields = { type: "button", onclick: () => choose(span) };
  return (span.button = make("button", fields, make("small", {}, note), span.text));
}

function highlight() {
  const { currentTime, ended } = $("audio");
  const heard = !ended && shown.spans.find((span) => span.from <= currentTime && currentTime < span.until);
  const before = document.querySelector(".heard");
  if (before !== heard?.button) before?.classList.remove("heard");
  heard?.button?.classList.add("heard");
}

function follow() {
  highlight();
  if (!$("audio").paused) requestAnimationFrame(follow);
}

function choose(span) {
  chosen = span;
  $("audio").pause();
  const now = span.units.map((unit) => unit.lexical).join(" ");
  const choices = span.units.length > 1 ? [now] : span.units[0].choices;
  const pick = (reading) => () => {
    $("reading").value = reading;
    $("correct").requestSubmit();
  };
  $("chosen").textContent = span.text;
  $("reading").value = now;
  $("refused").textContent = "";
  $("choices").replaceChildren(
    ...choices.map((reading) =>
      make("button", { type: "button", onclick: pick(reading), ariaPressed: reading === now }, reading),
    ),
  );
  $("dialog").showModal();
}

// A lexicon's entry holds everywhere in a text. So a character is entered with the rest of its
// word, and with more of its neighbours if that also stands elsewhere.
function entryFor(span, reading) {
  const { spans, characters } = shown, { lang } = span.units[0];
  const isCharacter = (one) => one?.units.length === 1 && /^\p{Script=Han}+$/u.test(one.text);
  const joins = (index) =>
    isCharacter(spans[index]) && isCharacter(spans[index + 1]) && spans[index].end === spans[index + 1].start;
  let first = spans.indexOf(span), last = first;
  const word = () => characters.slice(spans[first].start, spans[last].end).join("");
  const widen = () => {
    while (joins(first - 1) && spans[first - 1].units[0].break === 0) first--;
    while (joins(last) && spans[last].units[0].break === 0) last++;
  };
  const isRepeated = () => last - first < 8 && characters.join("").split(word()).length > 2;
  for (widen(); isRepeated() && (joins(last) || joins(first - 1)); widen()) {
    if (joins(last)) last++;
    else first--;
  }
  // A given reading undergoes third-tone sandhi, and no other.
  const kept = ({ lexical, spoken }) =>
    lang === "zh" && lexical.endsWith("3") ? spoken.replace(/2$/, "3") : spoken;
  const readings = spans.slice(first, last + 1).map((one) => (one === span ? reading : kept(one.units[0])));
  const entry = [word().replace(/\s+/g, " "), readings.join(" ")];
  return isCharacter(span) ? [...entry, lang] : entry;
}

async function correct() {
  const entry = entryFor(chosen, $("reading").value.trim().replace(/\s+/g, " "));
  const lexicon = [...corrections.filter(([word, , lang]) => word !== entry[0] || lang !== entry[2]), entry];
  await call("readings", { input: entry[0], lexicon }); // a reading that is not valid fails here
  $("dialog").close();
  setCorrections(lexicon);
}

function setCorrections(lexicon) {
  corrections = lexicon;
  const undo = (entry) => () => setCorrections(corrections.filter((other) => other !== entry));
  $("corrections").replaceChildren(
    ...lexicon.map((entry) => make("button", { onclick: undo(entry) }, `${entry[0]} ${entry[1]} ×`)),
  );
  offer("tsv", lexicon.map((entry) => `${entry.join("\t")}\n`), "text/plain");
  $("corrected").hidden = !lexicon.length;
  guarded(speak)();
}

$("switch").onclick = () => translate(document.documentElement.lang === "en");
$("form").onsubmit = guarded(speak);
$("correct").onsubmit = guarded(correct, "refused");
$("unlock").onsubmit = guarded(() => {
  key = $("key").value.trim();
  return loadVoices();
});
$("close").onclick = () => $("dialog").close();
$("voice").onchange = showStyles;
$("audio").onplay = follow;
$("audio").ontimeupdate = highlight;
for (const id of ["speed", "pitch"]) {
  ($(id).oninput = () => ($(`${id}-shown`).value = $(id).value))();
}
translate(/^(zh|yue)/.test(navigator.language));
loadVoices().catch((error) => {
  if ($("unlock").hidden) $("error").textContent = error.message;
});
