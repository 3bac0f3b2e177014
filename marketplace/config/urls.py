from django.urls import include, path

urlpatterns = [
    path("", include("marketplace.api.urls")),
    path("", include("marketplace.web.urls")),  # first, since it replaces some of allauth's pages
    path("accounts/", include("allauth.urls")),
]
