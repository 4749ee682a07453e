package pages

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"time"

	"ferry/internal/rest"
)

//go:embed front.html
var frontSource string

var frontPage = template.Must(template.New("front").Parse(frontSource))

type link struct{ Title, Host, URL string }

type application struct {
	rest.Application
	URL string
}

// view is the front page, or with a Notice the page that stands in for another.
type view struct {
	Cluster, Notice, Trouble string
	Servers                  []link
	Running                  []application
}

var titles = map[Kind]string{Master: "Spark master", History: "History server"}

func (g *gateway) front(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 15*time.Second)
	defer cancel()
	page := view{Cluster: g.Cluster}
	active, err := g.Scheduler.Active(ctx)
	var running []rest.Application
	if err == nil {
		running, err = active.Running(ctx)
	}
	if err != nil {
		page.Trouble = "The scheduler does not answer, so running applications cannot be listed."
	}
	for _, a := range running {
		url := "/" + active.Address + "/app/?appId=" + a.ID
		if g.Scheduler.YARN {
			url = "/proxy/" + a.ID + "/jobs/"
		}
		page.Running = append(page.Running, application{a, url})
	}
	for _, target := range g.Targets {
		address, title := fmt.Sprintf("%s:%d", target.Address, target.First), titles[target.Kind]
		switch server := (link{title, target.Host, "/" + address + "/"}); {
		case address == active.Address:
			page.Servers = slices.Insert(page.Servers, 0, server)
		case target.Kind == Master:
			server.Title += " (not active)"
			fallthrough
		case title != "":
			page.Servers = append(page.Servers, server)
		}
	}
	show(w, http.StatusOK, page)
}

func (g *gateway) notice(w http.ResponseWriter, status int, text string) {
	show(w, status, view{Cluster: g.Cluster, Notice: text})
}

func show(w http.ResponseWriter, status int, page view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = frontPage.Execute(w, page)
}
