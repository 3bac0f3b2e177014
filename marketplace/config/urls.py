from django.urls import include, path

urlpatterns = [
    path("", include("marketplace.api.urls")),
    path("accounts/", include("allauth.urls")),
    path("", include("marketplace.web.urls")),
]
