package shooter

import "testing"

// The figures in docs/performance.md are for a game of this size.
func TestTheMatchIsAsBusyAsDescribed(t *testing.T) {
	const ticks = 60 * TickRate
	play := func(fight bool) (meanBullets, kills, chats int) {
		bullets := 0
		for _, tick := range Simulate(ticks, func(int) bool { return fight }) {
			bullets += len(tick.World.Bullets)
			kills += len(tick.Kills)
			chats += len(tick.Chats)
		}
		return bullets / ticks, kills, chats
	}
	bullets, kills, chats := play(false)
	if bullets < 255 || bullets > 275 || kills == 0 || chats == 0 {
		t.Errorf("%d bullets in the air, %d kills and %d lines of chat", bullets, kills, chats)
	}
	if inFight, _, _ := play(true); inFight < bullets*25/10 || inFight > bullets*29/10 {
		t.Errorf("%d bullets in a fight, against %d", inFight, bullets)
	}
}
