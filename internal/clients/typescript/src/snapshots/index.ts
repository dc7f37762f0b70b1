// The snapshots part rebuilds a world from its changes. These names are only for generated code.
export { snapshot } from "./replica.ts";
export type { BlobColumn, Table } from "./tables.ts";
export {
  joinBigInt, joinDuration, joinFloat64, joinMilliseconds, unpackArray, unpackBlob, unpackList, unpackMap,
  wordFloat32,
} from "./values.ts";
