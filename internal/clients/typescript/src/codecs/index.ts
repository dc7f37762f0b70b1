// The codecs part turns values into bytes and back. These names are for programs.
export type { Call, Codec, Message, Protocol } from "./codec.ts";
export { hexKey } from "./collections.ts";
export { type Cause, WireError } from "./errors.ts";
export type { Immutable, Replica, SnapshotType } from "./snapshot_type.ts";
export type { Bytes } from "./writer.ts";

// These are only for generated code, and may change in any version.
export { beginReadingBody, beginWritingBody, descend, endReadingBody, endWritingBody } from "./bodies.ts";
export { call, codec, message } from "./codec.ts";
export {
  checkLength, checkLossyKey, lengthOf, readBytes, readFixedBytes, readWholeBytes, repeat, repeatedKey, sizeOf,
  writeBytes, writeFixedBytes, writeHexKey,
} from "./collections.ts";
export { within } from "./errors.ts";
export { type Area, findLists, nextListed, readArea, seek, skipArea } from "./extensions.ts";
export { addListed, beginExtension, writeList } from "./extensions_write.ts";
export {
  BIG_ENDIAN, COUNT, COUNT16, COUNT16_BE, COUNT32, COUNT32_BE, COUNT8, LITTLE_ENDIAN, MAX_COUNT, VARINT, ZIGZAG,
} from "./forms.ts";
export { badInteger, checkFloat32, readVarint, readZigzag, writeSteps, writeVarint } from "./numbers.ts";
export { type Reader, enterVariant, need, noPresenceByte, readCount, take, truncatedRun } from "./reader.ts";
export type { Layout } from "./skip.ts";
export {
  readCString, readFixedString, readString, readWholeString, writeCString, writeFixedString, writeString,
} from "./text.ts";
export { readDuration, readTime, writeDuration, writeTime, zeroTime } from "./times.ts";
export { readBigInt, writeBigInt } from "./wide.ts";
export {
  type Writer, beginVariant, endVariant, reserve, retired, unknownVariant, writeByte, writeCount, wrongType,
} from "./writer.ts";
