package peer

import "github.com/pion/webrtc/v4"

// Settings returns no settings: the browser has its own.
func Settings(bool) webrtc.SettingEngine { return webrtc.SettingEngine{} }

func newAPI(settings webrtc.SettingEngine) *webrtc.API {
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings))
}

// datagramReliability is unordered but reliable. Told never to resend, Chromium skips
// only one gap a round trip, and under heavy loss holds input back for many seconds.
func datagramReliability() webrtc.DataChannelInit {
	return webrtc.DataChannelInit{Ordered: new(false)}
}
