package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/netip"

	"example.com/hindsight/netcode"
	"example.com/hindsight/scenes/scene"
)

// botJoinData is the join data by which a bot says that it is one.
const botJoinData = "bot"

// identity is what admission has learnt of a player. The game has no accounts.
type identity struct {
	prefix netip.Prefix // not valid for a player in the host's own process
	bot    bool
}

type admitFunc = func(context.Context, *netcode.JoinRequest) (any, error)

// admit returns the hook that gives each newcomer an identity. first, unless nil, may
// refuse or redirect the newcomer before that.
func admit(first admitFunc) admitFunc {
	return func(ctx context.Context, request *netcode.JoinRequest) (any, error) {
		if first != nil {
			if _, err := first(ctx, request); err != nil {
				return nil, err
			}
		}
		request.Account = cmp.Or(request.Account, rand.Text()) // two bots of one name are two players
		bot := request.Data == botJoinData
		request.Yields = bot && !request.Addr.IsValid() // the host's own give their seats to people
		return identity{prefix: netcode.AddrPrefix(request.Addr), bot: bot}, nil
	}
}

func identityOf(p *scene.Player) identity {
	id, _ := p.Identity().(identity)
	return id
}
