"use client";

import { type ReactNode, useEffect } from "react";
// This protocol has 64-bit constants, which must pass Next's type check under its default target.
import { Rights } from "../generated/shapes.js";
import { playAndReport } from "../play";

export default function Page(): ReactNode {
  useEffect(() => void playAndReport(location.origin), []);
  return <p>{String(Rights.RightsAll)}</p>;
}
