// The real links and buttons over the canvas, for the browser's own menus, keyboards and screen readers.

/** A list whose entries are kept from one update to the next, so that the focus stays where it is. */
class PlacedList {
  #elements = new Map();

  constructor(list) {
    this.list = list;
  }

  update(entries) {
    const before = this.#elements;
    this.#elements = new Map();
    for (const entry of entries) {
      const key = this.keyOf(entry);
      const element = before.get(key) ?? this.#add(entry);
      before.delete(key);
      this.#elements.set(key, element);
      this.place(element, entry.box);
    }
    for (const element of before.values()) {
      if (element === document.activeElement) this.list.parentElement.querySelector("canvas").focus({ preventScroll: true });
      element.parentElement.remove();
    }
  }

  place(element, { x, y }) {
    element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }

  #add(entry) {
    return this.list.appendChild(document.createElement("li")).appendChild(this.create(entry));
  }
}

export class Links extends PlacedList {
  constructor(list, addressOf) {
    super(list);
    this.addressOf = addressOf;
  }

  keyOf({ picture }) {
    return picture.id;
  }

  create({ picture }) {
    const { title } = picture;
    return Object.assign(document.createElement("a"), { href: this.addressOf(picture), title, ariaLabel: title, draggable: false });
  }

  place(element, box) {
    super.place(element, box);
    element.style.width = `${box.width}px`;
    element.style.height = `${box.height}px`;
  }
}

export class Labels extends PlacedList {
  #widths = new Map();

  constructor(list, onChoose) {
    super(list);
    this.onChoose = onChoose;
  }

  keyOf({ label }) {
    return `${label.at} ${label.text}`;
  }

  create({ label }) {
    const button = document.createElement("button");
    button.textContent = label.text;
    button.title = this.list.dataset[label.kind];
    button.dataset.kind = label.kind;
    button.addEventListener("click", () => this.onChoose(label));
    return button;
  }

  widthOf(label) {
    const key = `${label.kind} ${label.text}`;
    if (!this.#widths.has(key)) {
      const trial = this.list.appendChild(document.createElement("li"));
      this.#widths.set(key, trial.appendChild(this.create({ label })).offsetWidth);
      trial.remove();
    }
    return this.#widths.get(key);
  }
}
