// The last version of amaro that runs on Node 20 has no types of its own.
declare module "amaro" {
  export function transformSync(source: string, options: { mode: "strip-only" }): { code: string };
}
