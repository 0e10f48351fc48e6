from django import forms

from .models import Token, User


class NameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ("name",)
        help_texts = {"name": "Your teammates and the organizers see it. Boards show only teams."}
        widgets = {"name": forms.TextInput({"autocomplete": "name"})}


class TokenForm(forms.ModelForm):
    prefix = "token"

    class Meta:
        model = Token
        fields = ("name",)
        labels = {"name": "Name of a new token"}
        help_texts = {"name": "Say where you will use it, such as “GPU server”."}
