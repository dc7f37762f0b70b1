package main

import (
	"google.golang.org/protobuf/proto"

	"github.com/gamewire/gamewire/internal/dev/bench/pb/rpgpb"
	"github.com/gamewire/gamewire/internal/dev/bench/rpg"
)

// A vtMessage is a protobuf message with vtprotobuf's methods.
type vtMessage interface {
	proto.Message
	MarshalToVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// vtCodec times protobuf's own structs: converting to and from the game's is left
// out. Each message is decoded to into, after a call of reset.
func vtCodec[T any, P vtMessage](values []T, convert func(*T) P, into P, reset func()) codec {
	protos := make([]P, len(values))
	for i := range values {
		protos[i] = convert(&values[i])
	}
	return codec{
		name:    "vtprotobuf",
		encode:  func(buf []byte, i int) []byte { return buf[:must(protos[i].MarshalToVT(buf[:cap(buf)]))] },
		decode:  func(b []byte) error { reset(); return into.UnmarshalVT(b) },
		decoded: func(i int) bool { return proto.Equal(into, protos[i]) },
	}
}

func protoVec(v rpg.Vec3) *rpgpb.Vec3 { return &rpgpb.Vec3{X: v.X, Y: v.Y, Z: v.Z} }

func protoInput(v *rpg.Input) *rpgpb.Input {
	return &rpgpb.Input{Seq: v.Seq, Move: protoVec(v.Move), Attack: v.Attack}
}

func protoWorld(v *rpg.Snapshot) *rpgpb.Snapshot {
	p := &rpgpb.Snapshot{Tick: v.Tick, Time: v.Time.UnixMicro()}
	for _, e := range v.Entities {
		p.Entities = append(p.Entities, &rpgpb.Entity{
			Id: uint32(e.ID), Kind: int32(e.Kind), Pos: protoVec(e.Pos), Vel: protoVec(e.Vel), Yaw: e.Yaw,
			Hp: uint32(e.HP), MaxHp: uint32(e.MaxHP), Anim: uint32(e.Anim), Target: (*uint32)(e.Target),
		})
	}
	return p
}

func protoInventory(v *rpg.Inventory) *rpgpb.Inventory {
	p := &rpgpb.Inventory{Gold: int32(v.Gold), Slots: map[uint32]*rpgpb.Item{}}
	for slot, item := range v.Slots {
		p.Slots[uint32(slot)] = protoItem(item)
	}
	return p
}

func protoItem(item rpg.Item) *rpgpb.Item {
	p := &rpgpb.Item{Id: item.ID, Count: int32(item.Count), CustomName: item.CustomName}
	if item.Durability != nil {
		p.Durability = proto.Uint32(uint32(*item.Durability))
	}
	if item.Enchant != nil {
		p.Enchant = &rpgpb.Enchantment{Name: item.Enchant.Name, Level: uint32(item.Enchant.Level)}
	}
	if item.ExpiresAt != nil {
		p.ExpiresAt = proto.Int64(item.ExpiresAt.UnixMicro())
	}
	switch data := item.Data.(type) {
	case rpg.Weapon:
		p.Data = &rpgpb.Item_Weapon{Weapon: &rpgpb.Weapon{MinDamage: int32(data.MinDamage), MaxDamage: int32(data.MaxDamage), Speed: data.Speed}}
	case rpg.Potion:
		p.Data = &rpgpb.Item_Potion{Potion: &rpgpb.Potion{Heal: int32(data.Heal), Duration: int64(data.Duration)}}
	case rpg.Key:
		p.Data = &rpgpb.Item_Key{Key: &rpgpb.Key{Door: uint32(data.Door)}}
	}
	return p
}
