import "./composer.js";
import "./contacts.js";
import "./upload.js";
