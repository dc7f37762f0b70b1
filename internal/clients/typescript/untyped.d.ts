// These packages have no types of their own, in the versions that run on Node 20.

declare module "amaro" {
  export function transformSync(source: string, options: { mode: "strip-only" }): { code: string };
}

declare module "@babel/standalone" {
  const babel: { transform(source: string, options: object): { code: string } };
  export default babel;
}
