import type { Steer } from "./generated/messages.js";

/** A pointer this many pixels from the player asks for full speed. */
const FULL_SPEED_DISTANCE = 80;

/** Watches the keyboard and the pointers, and returns a function that says where they are steering. */
export function watchControls(canvas: HTMLCanvasElement): () => Steer {
  const keys = new Set<string>();
  /** The mouse or the fingers that are down, by ID. The first of them steers. */
  const pointers = new Map<number, PointerEvent>();
  /** The heading at the latest press. A tap may be over before anyone asks, and must still count. */
  let tap: Steer | undefined;

  addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    keys.add(event.code);
    tap = heading();
  });
  addEventListener("keyup", (event) => keys.delete(event.code));

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    tap = heading();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (pointers.has(event.pointerId)) pointers.set(event.pointerId, event);
  });
  for (const end of ["pointerup", "pointercancel"] as const) canvas.addEventListener(end, (event) => pointers.delete(event.pointerId));

  // The page is not told of a key or a button that is released in another tab or over a menu.
  const releaseAll = (): void => {
    keys.clear();
    pointers.clear();
  };
  addEventListener("blur", releaseAll);
  addEventListener("contextmenu", (event) => {
    const isLongPress = event instanceof PointerEvent && event.pointerType === "touch";
    if (!isLongPress) releaseAll();
  });

  function heading(): Steer {
    const [pointer] = pointers.values();
    if (pointer) {
      // The player is in the middle of the canvas. The server cuts a long vector to full speed.
      return {
        X: (pointer.clientX - canvas.clientWidth / 2) / FULL_SPEED_DISTANCE,
        Y: (pointer.clientY - canvas.clientHeight / 2) / FULL_SPEED_DISTANCE,
      };
    }
    const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)));
    return {
      X: held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA"),
      Y: held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW"),
    };
  }

  return () => {
    const steer = tap ?? heading();
    tap = undefined;
    return steer;
  };
}
