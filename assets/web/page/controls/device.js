// Whether the player uses fingers or a mouse. The style sheets know it as the class "touch".

export const usesTouch = () => document.body.classList.contains("touch");

document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
addEventListener("pointerdown", (event) => document.body.classList.toggle("touch", event.pointerType !== "mouse"));
