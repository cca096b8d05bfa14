import { Monitor, MoveHorizontal, Smartphone, Tablet } from "lucide-react";
import { createStored } from "../ui/stored.ts";

export const DEVICES = [
  { value: "fit", text: "Fit", icon: <MoveHorizontal />, width: undefined },
  { value: "phone", text: "Phone", icon: <Smartphone />, width: 390 },
  { value: "tablet", text: "Tablet", icon: <Tablet />, width: 820 },
  { value: "desktop", text: "Desktop", icon: <Monitor />, width: 1280 },
];

export const chosenDevice = createStored("preview-device", "fit");
