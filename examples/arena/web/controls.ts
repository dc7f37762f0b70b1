import type { Steer } from "./generated/messages.js";

/** A pointer this many pixels from the player asks for full speed. */
const FULL_SPEED_DISTANCE = 80;

/** Watches the keyboard and the pointer, and returns a function that says where they are steering. */
export function watchControls(canvas: HTMLCanvasElement): () => Steer {
  const keys = new Set<string>();
  let pointer: PointerEvent | undefined;

  addEventListener("keydown", (event) => {
    if (!(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey)) keys.add(event.code);
  });
  addEventListener("keyup", (event) => keys.delete(event.code));
  // A key that is released in another window or over a menu sends no keyup.
  addEventListener("blur", () => keys.clear());
  addEventListener("contextmenu", () => keys.clear());

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointer = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerId === pointer?.pointerId) pointer = event;
  });
  for (const end of ["pointerup", "pointercancel"]) canvas.addEventListener(end, () => (pointer = undefined));

  const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)));
  return () => {
    if (pointer) {
      // The player is in the middle of the canvas. The server cuts a long vector to full speed.
      return {
        X: (pointer.clientX - canvas.clientWidth / 2) / FULL_SPEED_DISTANCE,
        Y: (pointer.clientY - canvas.clientHeight / 2) / FULL_SPEED_DISTANCE,
      };
    }
    return {
      X: held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA"),
      Y: held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW"),
    };
  };
}
