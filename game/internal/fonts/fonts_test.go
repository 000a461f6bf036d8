package fonts

import (
	"testing"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
)

func TestFontsThatSuitTheGoFontsComeFirst(t *testing.T) {
	plain := font.Aspect{Style: font.StyleNormal, Weight: font.WeightNormal, Stretch: font.StretchNormal}
	bold, italic := plain, plain
	bold.Weight, italic.Style = font.WeightBold, font.StyleItalic
	ranked := []fontscan.Footprint{
		{Family: "notosanscjkjp", Aspect: plain},
		{Family: "dejavusans", Aspect: plain},
		{Family: "notoserifcjkjp", Aspect: plain},
		{Family: "notosanscjkjp", Aspect: bold},
		{Family: "dejavusans", Aspect: italic},
		{Family: "lastresort", Aspect: plain},
	}
	for i, next := range ranked[1:] {
		if styleMismatch(ranked[i]) >= styleMismatch(next) {
			t.Errorf("%s %v does not come before %s %v", ranked[i].Family, ranked[i].Aspect, next.Family, next.Aspect)
		}
	}
}
