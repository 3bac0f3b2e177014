from django.urls import include, path

urlpatterns = [
    path("", include("marketplace.api.urls")),
    path("", include("marketplace.web.urls")),  # first, since it replaces some of allauth's pages
    path("accounts/", include("allauth.urls")),
]

handler400 = "marketplace.api.errors.bad_request"
handler404 = "marketplace.api.errors.not_found"
handler500 = "marketplace.api.errors.server_error"
