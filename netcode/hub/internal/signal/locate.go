package signal

import (
	"context"
	"net/http"
	"time"
)

// probeWithin is how long each URL has to answer. A firewall may drop the packets to port 443.
const probeWithin = 3 * time.Second

// Locate returns the first of some URLs at which a hub answers. A single one is not tried.
func Locate(ctx context.Context, urls []string) (hub string, err error) {
	if len(urls) == 1 {
		return urls[0], nil
	}
	for _, hub := range urls {
		if err = probe(ctx, hub); err == nil {
			return hub, nil
		}
	}
	return "", err
}

func probe(ctx context.Context, hub string) error {
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, hub+RouteGames, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Unreachable(hub, err)
	}
	_ = response.Body.Close() // it is empty
	if response.StatusCode != http.StatusOK {
		return NotAHub(hub, response.StatusCode)
	}
	return nil
}
