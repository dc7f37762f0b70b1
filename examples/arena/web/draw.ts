import type { Body, Joined, World } from "./generated/messages.js";

const GRID = 100;

export const nameOf = (id: number, ownID: number | undefined): string => (id === ownID ? `Player ${id} (you)` : `Player ${id}`);

/** Steps of 137 degrees keep the hues of consecutive players far apart. */
export const colorOf = (id: number): string => `hsl(${(id * 137 + 260) % 360} 95% 66%)`;

/** Draws the scene with the visitor's own player in the middle. */
export function draw(canvas: HTMLCanvasElement, joined: Joined, scene: World): void {
  const pen = canvas.getContext("2d");
  const me = scene.Players.find((body) => body.ID === joined.ID);
  if (!pen || !me) return;

  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  const zoom = Math.max(0.75 * devicePixelRatio, width / joined.Width, height / joined.Height);
  pen.setTransform(zoom, 0, 0, zoom, width / 2 - me.X * zoom, height / 2 - me.Y * zoom);

  pen.fillStyle = "#101830";
  pen.fillRect(0, 0, joined.Width, joined.Height);
  pen.fillStyle = "#1c2848";
  for (let x = 0; x <= joined.Width; x += GRID) pen.fillRect(x - 1, 0, 2, joined.Height);
  for (let y = 0; y <= joined.Height; y += GRID) pen.fillRect(0, y - 1, joined.Width, 2);

  for (const bot of scene.Bots) disc(pen, bot, 5 + (bot.ID % 3), `hsl(${195 + (bot.ID % 50)} 55% 58%)`);

  pen.font = "600 17px system-ui, sans-serif";
  pen.textAlign = "center";
  for (const player of scene.Players) {
    if (player === me) disc(pen, player, 20, "white");
    disc(pen, player, 16, colorOf(player.ID));
    pen.fillStyle = "white";
    pen.fillText(nameOf(player.ID, joined.ID), player.X, player.Y - 28);
  }
}

function disc(pen: CanvasRenderingContext2D, at: Body, radius: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(at.X, at.Y, radius, 0, 2 * Math.PI);
  pen.fill();
}
