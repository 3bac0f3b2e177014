from django.db import models


class Document(models.Model):
    """What was last indexed of a listing."""

    listing = models.OneToOneField("catalog.Listing", on_delete=models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64)
    is_public = models.BooleanField(db_default=False, default=False)
    gist = models.TextField()  # the text to embed
    vector = models.BinaryField(null=True)  # float32; compared in the web process, so pgvector is not needed
    embedder = models.CharField(max_length=80, default="")
    embedded_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["embedded_at"], name="documents_by_embedding"),
            models.Index(fields=["is_public", "listing"], name="documents_by_publicity"),
        ]

    def __str__(self) -> str:
        return self.gist


class Posting(models.Model):
    """One word of one listing. Unlike a tsvector, these rows tell how rare a word is among what a reader may see."""

    class Place(models.IntegerChoices):
        """The value is what a word counts for there, in percent."""

        README = 40
        ROLES = 50
        SUMMARY = 70
        TAGS = 85
        TITLE = 100

    pk = models.CompositePrimaryKey("listing", "stem")
    listing = models.ForeignKey("catalog.Listing", on_delete=models.CASCADE, related_name="+", db_index=False)
    stem = models.TextField(db_collation="C")  # so that the index serves a search by prefix
    word = models.TextField()
    place = models.PositiveSmallIntegerField(choices=Place)  # the best in which it occurs
    is_public = models.BooleanField(db_default=False, default=False)  # as its document is

    class Meta:
        indexes = [
            models.Index(fields=["stem", "place"], include=["listing", "word", "is_public"], name="postings_by_stem")
        ]

    def __str__(self) -> str:
        return self.word
