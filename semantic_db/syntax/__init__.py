"""From text to syntax trees and back. Nothing here evaluates anything."""
