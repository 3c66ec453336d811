"""The subjects that can name a region of the map where the catalogue says nothing.

They are things, places and kinds of document. None guesses at a person's origin, faith or politics.
"""

from typing import NamedTuple


class Subject(NamedTuple):
    phrase: str  # What SigLIP is asked for.
    english: str
    german: str


# A kind of document must fit better than all of these. Otherwise any old print would pass for sheet music.
DECOYS = (
    "an old advertisement",
    "a vintage poster",
    "a film poster",
    "a book cover",
    "a black and white illustration",
    "lettering",
)

THINGS = (
    Subject("a portrait of a face", "Portraits", "Porträts"),
    Subject("a woman", "Women", "Frauen"),
    Subject("a man", "Men", "Männer"),
    Subject("children", "Children", "Kinder"),
    Subject("a couple in love", "Couples", "Paare"),
    Subject("a group of people", "People", "Menschen"),
    Subject("a crowd", "Crowds", "Menschenmengen"),
    Subject("soldiers", "Soldiers", "Soldaten"),
    Subject("workers", "Workers", "Arbeiter"),
    Subject("a dancer", "Dance", "Tanz"),
    Subject("musicians", "Music", "Musik"),
    Subject("a clown in a circus", "Circus", "Zirkus"),
    Subject("athletes doing sport", "Sport", "Sport"),
    Subject("skiing", "Winter sports", "Wintersport"),
    Subject("a knight in armour", "Knights", "Ritter"),
    Subject("an angel", "Angels", "Engel"),
    Subject("horses", "Horses", "Pferde"),
    Subject("a dog", "Dogs", "Hunde"),
    Subject("a cat", "Cats", "Katzen"),
    Subject("birds", "Birds", "Vögel"),
    Subject("cattle", "Cattle", "Rinder"),
    Subject("elephants", "Elephants", "Elefanten"),
    Subject("a lion", "Lions", "Löwen"),
    Subject("fish", "Fish", "Fische"),
    Subject("insects", "Insects", "Insekten"),
    Subject("a dinosaur", "Dinosaurs", "Dinosaurier"),
    Subject("flowers", "Flowers", "Blumen"),
    Subject("a botanical drawing of a plant", "Plants", "Pflanzen"),
    Subject("trees in a forest", "Forests", "Wälder"),
    Subject("mountains", "Mountains", "Berge"),
    Subject("a beach", "Beaches", "Strände"),
    Subject("the sea", "The sea", "Meer"),
    Subject("a river or lake", "Rivers and lakes", "Flüsse und Seen"),
    Subject("fields in the countryside", "Countryside", "Felder und Wiesen"),
    Subject("a garden", "Gardens", "Gärten"),
    Subject("a view of a city", "Cities", "Städte"),
    Subject("a street", "Streets", "Straßen"),
    Subject("a village", "Villages", "Dörfer"),
    Subject("a historic building", "Buildings", "Bauwerke"),
    Subject("a church", "Churches", "Kirchen"),
    Subject("a castle", "Castles", "Burgen und Schlösser"),
    Subject("ancient ruins", "Ruins", "Ruinen"),
    Subject("a bridge", "Bridges", "Brücken"),
    Subject("a factory", "Factories", "Fabriken"),
    Subject("the interior of a room", "Interiors", "Innenräume"),
    Subject("a statue", "Sculpture", "Skulpturen"),
    Subject("a ship", "Ships", "Schiffe"),
    Subject("a train", "Railways", "Eisenbahn"),
    Subject("a tram", "Trams", "Straßenbahnen"),
    Subject("a bus", "Buses", "Busse"),
    Subject("a car", "Cars", "Autos"),
    Subject("a bicycle", "Bicycles", "Fahrräder"),
    Subject("an aeroplane", "Aircraft", "Flugzeuge"),
    Subject("a machine", "Machines", "Maschinen"),
    Subject("food", "Food", "Speisen"),
    Subject("bottles and drinks", "Drinks", "Getränke"),
    Subject("furniture", "Furniture", "Möbel"),
    Subject("pottery", "Ceramics", "Keramik"),
    Subject("coins", "Coins", "Münzen"),
    Subject("flags", "Flags", "Fahnen"),
)

DOCUMENTS = (
    Subject("a coat of arms", "Coats of arms", "Wappen"),
    Subject("a geographical map", "Maps", "Landkarten"),
    Subject("an architectural plan", "Plans", "Pläne"),
    Subject("a handwritten letter", "Handwriting", "Handschriften"),
    Subject("a page of printed text", "Printed text", "Gedruckter Text"),
    Subject("sheet music", "Sheet music", "Noten"),
    Subject("a postage stamp", "Stamps", "Briefmarken"),
    Subject("a cartoon", "Cartoons", "Cartoons"),
    Subject("an ornamental pattern", "Ornament", "Ornamente"),
    Subject("abstract geometric shapes", "Abstract shapes", "Abstrakte Formen"),
)

SUBJECTS = THINGS + DOCUMENTS
