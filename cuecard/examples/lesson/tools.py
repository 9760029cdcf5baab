"""The form that the lesson fills."""

from pydantic import BaseModel, Field, ValidationInfo, field_validator


class Lesson(BaseModel):
    student: str = Field(title="name", description="The student's first name")
    word: str = Field(description="The word that the poem spells")
    poem: str = Field(description="The student's latest whole poem, in their own words, with / between lines")
    feedback: str = Field(
        description="For the class teacher, at the end: what went well and what to practise",
        json_schema_extra={"composed": True},
    )

    @field_validator("word")
    @classmethod
    def one_short_word(cls, word: str) -> str:
        word = word.strip(" .!\"'")
        if not (word.isalpha() and 2 <= len(word) <= 10):
            raise ValueError("It must be one word of 2 to 10 letters")
        return word.upper()

    @field_validator("poem")
    @classmethod
    def more_than_the_word(cls, poem: str, info: ValidationInfo) -> str:
        if len(poem.split()) < 2 or poem.upper() == info.data.get("word"):
            raise ValueError("A poem needs a line for each letter")
        return poem
