// The snapshots part rebuilds a world from its changes. These names are only for generated code.
export { snapshot } from "./replica.ts";
export type { BlobColumn, Table } from "./tables.ts";
export { unpackArray, unpackBlob, unpackList, unpackMap } from "./values.ts";
export { joinBigInt, joinDuration, joinFloat64, joinMilliseconds, wordFloat32 } from "./words.ts";
