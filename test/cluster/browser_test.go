package cluster

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"ferry/test/harness"
)

// browser is Chromium on the outsider, which has no DNS and reaches one port.
type browser struct {
	t       *testing.T
	ctx     context.Context
	gateway string
}

func (s *site) browser(t *testing.T, master string) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(harness.NeedTool(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("no-proxy-server", true), chromedp.WindowSize(1400, 900), chromedp.StartTimeout(2*time.Minute),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			outside := s.Outsider.Command(t.Context(), cmd.Path, cmd.Args[1:]...)
			cmd.Path, cmd.Args, cmd.SysProcAttr = outside.Path, outside.Args, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		}))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	ctx, quit := chromedp.NewContext(ctx)
	console, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			if err == nil && message.Type == chromedp.ConsoleException {
				t.Errorf("a page's script failed: %s", message)
			}
		}
	}()
	t.Cleanup(func() { quit(); release(); stop(); <-heard })
	return &browser{t, ctx, s.gateway(master)}
}

// page is what the browser shows once its scripts are done.
type page struct {
	url        string
	Text, HTML string
	Status     int
	// Links are those that can be seen, and Failed what the page could not load.
	Links, Failed []string
}

func (b *browser) open(url string) page {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.Navigate(url)))
	shown := b.settle()
	shown.url = url
	if len(shown.Failed) > 0 {
		b.t.Errorf("%s could not load %v", url, shown.Failed)
	}
	return shown
}

func (b *browser) evaluate(script string) {
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script+"; true"))
	must(b.t, err)
}

func (b *browser) settle() page {
	b.t.Helper()
	shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[page](`(async () => {
		for (let idle = 0; idle < 3; idle = window.jQuery?.active || document.querySelector(".blockUI") ? 0 : idle + 1) await new Promise(done => setTimeout(done, 30));
		return {
			Text: document.body.innerText, HTML: document.documentElement.outerHTML, Status: performance.getEntriesByType("navigation")[0].responseStatus,
			Links: [...document.links].filter(a => a.checkVisibility() && a.protocol != "javascript:").map(a => a.href),
			Failed: performance.getEntriesByType("resource").filter(r => !(r.responseStatus >= 200 && r.responseStatus < 400)).map(r => r.name),
		};
	})()`, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return shown
}

// pages holds one page of each shape: its path with N for every number, and then the log that it shows.
type pages map[string]page

var (
	numbers = regexp.MustCompile(`\d+`)
	stream  = regexp.MustCompile(`logType=std(out|err)`)
)

func shapeOf(link string) string {
	path, _, _ := strings.Cut(link, "#")
	path, query, _ := strings.Cut(path, "?")
	// The port tells a master's page from a worker's.
	server, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	_, port, _ := strings.Cut(server, ":")
	return ":" + port + "/" + numbers.ReplaceAllString(rest, "N") + stream.FindString(query)
}

// crawl follows one link of each shape, and fails on any that leaves the gateway or leads nowhere.
// With FERRY_SCREENSHOTS it saves each page in that folder.
func (b *browser) crawl(start string, follow func(link string) bool) pages {
	b.t.Helper()
	seen := pages{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		shape := shapeOf(queue[0])
		if _, known := seen[shape]; known {
			continue
		}
		shown := b.open(b.gateway + queue[0])
		if seen[shape] = shown; shown.Status != http.StatusOK && shown.Status != http.StatusGone {
			b.t.Errorf("%s gave %d: %.200s", queue[0], shown.Status, shown.Text)
		}
		for _, link := range shown.Links {
			if path, inside := strings.CutPrefix(link, b.gateway); !inside {
				b.t.Errorf("%s links to %s", queue[0], link)
			} else if follow(path) {
				queue = append(queue, path)
			}
		}
		if folder := os.Getenv("FERRY_SCREENSHOTS"); folder != "" {
			image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			must(b.t, err)
			write(b.t, filepath.Join(folder, strings.ReplaceAll(shape, "/", "_")+".png"), string(image))
		}
	}
	return seen
}

func (p pages) find(shapeEnd string) page {
	for shape, shown := range p {
		if strings.HasSuffix(shape, shapeEnd) {
			return shown
		}
	}
	return page{}
}

func (p pages) require(t *testing.T, texts map[string]string) {
	t.Helper()
	for shapeEnd, text := range texts {
		if shown := p.find(shapeEnd); !strings.Contains(shown.Text, text) {
			t.Errorf("no page at ...%s shows %q; %q has: %.1000s", shapeEnd, text, shown.url, shown.Text)
		}
	}
}
