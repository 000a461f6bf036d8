package clitest

import "example.com/hindsight/game/internal/session"

// Bots are the game's own bots, run in the caller's process.
type Bots = session.Bots

// BotOptions configure Bots.
type BotOptions = session.BotOptions

// NewBots returns an empty group of bots for the host at address.
func NewBots(address string, options BotOptions) *Bots { return session.NewBots(address, options) }
