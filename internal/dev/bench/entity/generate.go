package entity

//go:generate go run github.com/gamewire/gamewire/message/wiregen -type Snapshot -ts ../generated/entity.ts
