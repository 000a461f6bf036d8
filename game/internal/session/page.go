package session

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/hindsight/assets"
)

// mediaTypes spares asking the system, whose idea of ".js" may be one that
// browsers refuse to run.
var mediaTypes = map[string]string{
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".css":         "text/css; charset=utf-8",
	".json":        "application/json",
	".svg":         "image/svg+xml",
	".webmanifest": "application/manifest+json",
}

const (
	// hashBytes of a SHA-256 are plenty to tell versions apart.
	hashBytes = 12
	// bootScript is the page's one script that is no module.
	bootScript = "boot.js"
)

// pageFile is one file of the browser client, ready to send.
type pageFile struct {
	plain, zipped []byte
	hash          string
}

// pageHandler serves files, with index.html at "/". A browser asks each time whether
// its copy still holds, so it never mixes the modules of two versions.
func pageHandler(files fs.FS) http.Handler {
	load := sync.OnceValues(func() (map[string]pageFile, error) { return loadPage(files) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, err := load()
		if err != nil {
			http.Error(w, "The page cannot be read.", http.StatusInternalServerError)
			return
		}
		name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
		file, ok := page[name]
		if !ok {
			http.NotFound(w, r)
			return
		}
		header := w.Header()
		header.Set("Content-Type", cmp.Or(mediaTypes[path.Ext(name)], http.DetectContentType(file.plain)))
		header.Set("Cache-Control", "no-cache")
		header.Set("Vary", "Accept-Encoding")
		body, tag := file.plain, file.hash
		if len(file.zipped) < len(body) && acceptsGzip(r.Header.Get("Accept-Encoding")) {
			body, tag = file.zipped, tag+"-gzip"
			header.Set("Content-Encoding", "gzip")
		}
		header.Set("ETag", strconv.Quote(tag))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
	})
}

// isLost reports whether a person has followed a link that leads to no file of the page.
// Programs do not ask for HTML, and get a 404 there.
func isLost(r *http.Request) bool {
	if r.URL.Path == "/" || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		return false
	}
	file, err := fs.Stat(assets.Web(), strings.TrimPrefix(r.URL.Path, "/"))
	return err != nil || file.IsDir()
}

// redirectHome sends a browser to "/". The path is relative, since a proxy may have
// stripped a prefix, and [http.Redirect] would make it absolute.
func redirectHome(w http.ResponseWriter, r *http.Request, query string) {
	depth := strings.Count(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	home := url.URL{Path: "./" + strings.Repeat("../", depth), RawQuery: query}
	w.Header().Set("Location", home.String())
	w.WriteHeader(http.StatusSeeOther)
}

func loadPage(files fs.FS) (map[string]pageFile, error) {
	sources := map[string][]byte{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sources[name], err = fs.ReadFile(files, name)
		}
		if ext := path.Ext(name); ext == ".js" || ext == ".css" {
			sources[name] = withoutComments(sources[name])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if index, ok := sources["index.html"]; ok {
		sources["index.html"] = bytes.Replace(index, []byte("</head>"), append(buildTags(sources), "</head>"...), 1)
	}

	page := map[string]pageFile{}
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestCompression) // the level is valid
	for name, plain := range sources {
		var zipped bytes.Buffer
		zipper.Reset(&zipped)
		_, _ = zipper.Write(plain) // a Buffer does not fail
		_ = zipper.Close()
		sum := sha256.Sum256(plain)
		page[name] = pageFile{plain, zipped.Bytes(), fmt.Sprintf("%x", sum[:hashBytes])}
	}
	return page, nil
}

// leadingComment matches a comment that begins its line. No other is sure to be a comment
// without parsing. The page has no string that spans lines.
var leadingComment = regexp.MustCompile(`(?m)^[ \t]*(//.*|/\*([^*]|\*+[^*/])*\*+/)`)

// withoutComments spares a host's uplink a third of the page. Each line keeps its number.
func withoutComments(source []byte) []byte {
	return leadingComment.ReplaceAllFunc(source, func(comment []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))
	})
}

// buildTags returns what index.html's head gains. A hash of all the files lets an
// open page notice that the host was upgraded (see page/upgrade.js). The list of
// modules lets a browser fetch them together, and not one level of imports in each
// round trip.
func buildTags(sources map[string][]byte) []byte {
	var tags []byte
	build := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		_, _ = fmt.Fprintf(build, "%q %q", name, sources[name]) // a hash does not fail
		if path.Ext(name) == ".js" && name != bootScript {
			tags = fmt.Appendf(tags, "<link rel=\"modulepreload\" href=%q>\n", name)
		}
	}
	return fmt.Appendf(tags, "<meta name=\"build\" content=\"%x\">\n", build.Sum(nil)[:hashBytes])
}

func acceptsGzip(accepted string) bool {
	for entry := range strings.SplitSeq(strings.ReplaceAll(accepted, " ", ""), ",") {
		if coding, quality, _ := strings.Cut(entry, ";q="); strings.EqualFold(coding, "gzip") {
			q, err := strconv.ParseFloat(cmp.Or(quality, "1"), 64)
			return err == nil && q > 0
		}
	}
	return false
}
