"use strict";

const [source, outline, code, message, previous, next] =
    ["source", "outline", "code", "status", "previous", "next"].map(id => document.getElementById(id));
const lines = [...source.querySelectorAll("[role=option]")];
let chosen = null;
let runs = []; // of assembly, for the chosen line

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function describe(line) {
    const kernels = code.querySelectorAll("article.lit").length;
    const instructions = Number(line.dataset.count);
    const start = `Line ${line.dataset.number}`;
    if (!kernels) return `${start} is in no kernel.`;
    if (!instructions) return `${start} is in ${counted(kernels, "kernel")}, with no instruction of its own.`;
    return `${start} is in ${counted(kernels, "kernel")}, with ${counted(instructions, "instruction")}.`;
}

function markCurrent(run) {
    code.querySelector(".current")?.classList.remove("current");
    run?.classList.add("current");
}

// `line` may be null.
function light(line) {
    chosen?.removeAttribute("aria-selected");
    for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
    chosen = line;
    source.setAttribute("aria-activedescendant", line?.id ?? "");
    if (line) {
        line.setAttribute("aria-selected", "true");
        line.scrollIntoView({ block: "nearest" });
        for (const element of document.querySelectorAll(`[data-lines~="${line.id}"]`)) element.classList.add("lit");
        outline.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
    }
    runs = [...code.querySelectorAll("pre.lit")];
    previous.disabled = next.disabled = runs.length === 0;
    message.textContent = line ? describe(line) : "No line is chosen.";
}

// Goes to the next run of the chosen line's instructions, or with -1 to the one before.
function step(direction) {
    const run = runs.at((runs.indexOf(code.querySelector(".current")) + direction) % runs.length);
    markCurrent(run);
    (run ?? code.querySelector(".lit"))?.scrollIntoView();
}

function choose(line) {
    light(line);
    markCurrent(null);
    step(1);
}

source.addEventListener("click", event => {
    const line = event.target.closest("[role=option]");
    if (line) choose(line);
});

code.addEventListener("click", event => {
    const run = event.target.closest("pre[data-lines]");
    if (!run) return;
    light(document.getElementById(run.dataset.lines));
    markCurrent(run);
});

previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));

document.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const at = lines.indexOf(chosen), last = lines.length - 1;
    const moves = { ArrowDown: Math.min(at + 1, last), ArrowUp: Math.max(at - 1, 0), Home: 0, End: last };
    // In the other panes, these keys scroll.
    const isInSource = event.target === source || event.target === document.body;
    if (isInSource && event.key in moves) choose(lines[moves[event.key]] ?? null);
    else if (event.key === "Escape") choose(null);
    else if (event.key === "n" || event.key === "p") step(event.key === "n" ? 1 : -1);
    else return;
    event.preventDefault();
});
