package webrtc

import pion "github.com/pion/webrtc/v4"

// Settings returns no settings: the browser has its own.
func Settings(bool) pion.SettingEngine { return pion.SettingEngine{} }

func newAPI(settings pion.SettingEngine, _ int) *pion.API {
	return pion.NewAPI(pion.WithSettingEngine(settings))
}

// datagramReliability is unordered but reliable. Told never to resend, Chromium skips
// only one gap a round trip, and under heavy loss holds input back for many seconds.
func datagramReliability() pion.DataChannelInit {
	return pion.DataChannelInit{Ordered: new(false)}
}
