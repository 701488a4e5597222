// Once the formulas are typeset, deal each topic's blocks onto as many slides as they need.

const stage = document.getElementById("topics");

function room(slide) {
  const floor = slide.getBoundingClientRect().bottom - parseFloat(getComputedStyle(slide).paddingBottom);
  return floor - slide.lastElementChild.getBoundingClientRect().bottom;
}

function shrinkToFit(slide, block) {
  const overflows = () => room(slide) < 0 || block.scrollWidth > block.clientWidth + 1;
  for (let zoom = 0.95; overflows() && zoom > 0.2; zoom -= 0.05) block.style.zoom = zoom;
}

function deal(topic) {
  const [heading, ...blocks] = topic.children;
  const slides = [];
  const newSlide = () => {
    slides.push(stage.appendChild(topic.cloneNode(false)));
    slides.at(-1).append(heading.cloneNode(true));
    return slides.at(-1);
  };
  const isStep = (block) => Boolean(block?.querySelector(".step"));
  let slide = newSlide();
  blocks.forEach((block, at) => {
    const before = blocks[at - 1];
    const startsDerivation = isStep(block) && !isStep(before);
    slide.append(block);
    if (before && (room(slide) < 0 || (startsDerivation && room(slide) < 250))) {
      slide = newSlide();
      slide.append(block);
      if (isStep(before)) {
        // A derivation that runs on repeats its last line, which the next block builds on.
        const carried = before.cloneNode(true);
        carried.className = "block carried";
        block.before(carried);
        if (room(slide) < 0) carried.remove();
      }
    }
    shrinkToFit(slide, block);
    const opensSlide = block === slide.querySelector(".block:not(.carried)");
    if (!opensSlide && !topic.matches(".question")) block.classList.add("fragment");
  });
  topic.remove();
  return slides;
}

window.addEventListener("load", async () => {
  await MathJax.startup.promise;
  document.querySelector(".slides").append(...[...stage.children].flatMap(deal));
  await Reveal.initialize({
    width: 1280,
    height: 720,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
  });
});
