package jdtls

import (
	"testing"
	"time"
)

func TestHangDetector(t *testing.T) {
	const never = time.Duration(0)
	for _, c := range []struct {
		name             string
		cores            float64
		talks, unawaited bool
		killedAfter      time.Duration
	}{
		{name: "silent on a tenth of a core", cores: 0.1, killedAfter: never},
		{name: "silent on a hundredth of a core", cores: 0.01, killedAfter: never},
		{name: "reports progress and uses nothing", talks: true, killedAfter: never},
		{name: "idle with nobody waiting", unawaited: true, killedAfter: never},
		{name: "frozen", killedAfter: 2 * time.Minute},
		{name: "deadlocked, with its timers running", cores: 0.003, killedAfter: 2 * time.Minute},
		{name: "in an endless loop", cores: 1, killedAfter: 10 * time.Minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			detector := hangDetector{interval: watchInterval}
			now, killedAfter := observation{awaited: !c.unawaited}, never
			for elapsed := watchInterval; elapsed < time.Hour && killedAfter == never; elapsed += watchInterval {
				now.cpu = time.Duration(c.cores * float64(elapsed))
				if c.talks {
					now.messages++
				}
				if detector.hung(now) {
					killedAfter = elapsed
				}
			}
			equal(t, killedAfter, c.killedAfter)
		})
	}
}
