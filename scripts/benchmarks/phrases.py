"""Descriptions to search for, in English and German. Which collection shows which is model-labelled."""

WANG_CLASSES = {
    "africa": ("people of an African village", "Menschen in einem afrikanischen Dorf"),
    "beach": ("a beach", "ein Strand"),
    "buses": ("a bus", "ein Bus"),
    "dinosaurs": ("a dinosaur", "ein Dinosaurier"),
    "elephants": ("an elephant", "ein Elefant"),
    "flowers": ("a flower", "eine Blume"),
    "food": ("food on a table", "Essen auf einem Tisch"),
    "horses": ("horses", "Pferde"),
    "monuments": ("an ancient building", "ein antikes Bauwerk"),
    "mountains": ("mountains", "Berge"),
}

# Neither Wang's photos nor the historic posters show these.
ABSENT = [
    *("a penguin", "ein Pinguin", "a laptop", "ein Laptop", "a kangaroo", "ein Känguru"),
    *("an astronaut", "ein Astronaut", "a washing machine", "eine Waschmaschine", "a panda", "ein Panda"),
    *("a helicopter", "ein Hubschrauber", "a skateboard", "ein Skateboard", "a jellyfish", "eine Qualle"),
    *("a wind turbine", "ein Windrad", "a toothbrush", "eine Zahnbürste", "a snowman", "ein Schneemann"),
    *("smartphone", "Mobiltelefon", "excavator", "Bagger", "saxophone", "Saxofon", "hedgehog", "Igel"),
    *("microwave oven", "Mikrowelle", "ice hockey", "Eishockey", "vacuum cleaner", "Staubsauger"),
]
NONSENSE = [
    "asdfghjkl",
    "xqzvw",
    "blorf gnarp",
    "qwertz uiop",
    "zzzzzz",
    "kjhg fdsa 123",
    "wrzlbrmft",
    "mimblewop",
]

# Things that the historic posters show.
ON_POSTERS = [
    *("a soldier", "ein Soldat", "a woman", "eine Frau", "a child", "ein Kind", "a horse", "ein Pferd"),
    *("a ship", "ein Schiff", "a sword", "ein Schwert", "a cat", "eine Katze", "a dancer", "eine Tänzerin"),
    *("a dragon", "ein Drache", "a flag", "eine Fahne", "a bicycle", "ein Fahrrad", "a dog", "ein Hund"),
]

# Absent too. These had less say in the thresholds.
FURTHER_ABSENT = [
    *(
        "a submarine sandwich",
        "a traffic light",
        "a koala",
        "a chainsaw",
        "a surfer with a drone",
        "a lobster",
    ),
    *(
        "an electric guitar",
        "a refrigerator",
        "a bowling alley",
        "a tennis racket",
        "a robot",
        "a dentist's chair",
    ),
    *("eine Ampel", "ein Koala", "eine Kettensäge", "ein Gabelstapler", "ein Eisbär", "eine Rolltreppe"),
    *("ein Kühlschrank", "eine Raumstation", "ein Tennisschläger", "ein Roboter", "Tischtennis", "Kopfhörer"),
]
