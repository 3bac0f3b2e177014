from django.conf import settings
from django.db import models


class SealedSecret(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    host = models.CharField(max_length=253)
    header = models.CharField(max_length=100)
    sealed = models.TextField()  # the other three are sealed in with the value, so editing a row cannot redirect it
    saved_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "host", "header"], name="one_secret_per_header")]

    def __str__(self) -> str:
        return f"{self.header} for {self.host}"


class ModelKey(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+", db_index=False)
    url = models.TextField()
    sealed = models.TextField()  # the other two are sealed in with the key, so editing a row cannot redirect it
    saved_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "url"], name="one_key_per_provider")]

    def __str__(self) -> str:
        return f"key for {self.url}"
