package circle

import (
	"testing"
	"time"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/internal/scenetest"
	"example.com/hindsight/scenes/scene"
)

func TestAPooledRoomDrainsWhenItsRoundIsOver(t *testing.T) {
	pooled := Scene()
	pooled.Start = func(room *scene.Room, config scene.Config) scene.Rules {
		config.Pooled = true
		return start(room, config)
	}
	stage := scenetest.New(t, pooled, scenetest.Options{Entities: 1})
	stage.Enter(netcode.Link{})
	stage.Run(countdownTime + time.Second)
	if err := stage.Server.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	if over := stage.Now() - (countdownTime + playTime + resultTime); over < 0 || over > time.Second {
		t.Errorf("the room ended %v after the round's result", over)
	}
}
