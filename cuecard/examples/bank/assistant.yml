name: Ada
description: A retail bank's assistant. It sends money, tells balances, blocks cards and answers questions.
language: en
timezone: Europe/London
currency: USD
mode: strict

slots:
  recipient:
    type: text
    description: The name of the person who receives the money.
  amount:
    type: float
    description: How much money to send, in dollars.
  account:
    type: categorical
    description: The customer's own account, which is looked at or paid from.
    values: [checking, savings]
    synonyms: {checking: [current]}
    initial_value: checking
  card:
    type: categorical
    description: The card to block.
    values: [debit, credit]
  confirm:
    type: bool

flows:
  transfer_money:
    name: transfer money
    description: Send money to someone.
    examples:
      - I want to pay a friend
      - send 20 to Mia
      - make a transfer
      - I'd like to transfer some money
      - wire 300 dollars to my landlord
      - can you pay Priya 45 bucks
      - move funds from my savings account to Omar
      - I owe Lena 15, please send it to her
      - give my brother $60
      - I need to make a payment to someone
    steps:
      - collect: recipient
      - collect: amount
        rejections:
          - if: slots.amount <= 0
            utter: utter_bad_amount
      - collect: account
      - action: check_funds
      - collect: confirm
        confirms: true
        utter: utter_confirm_transfer
        next:
          - if: slots.confirm
            then: pay
          - else:
              - action: utter_not_sent
                next: END
      - id: pay
        action: transfer
      - action: utter_sent

  check_balance:
    name: check your balance
    description: Tell the balance of the customer's account.
    examples:
      - what is my balance
      - how much money do I have
      - show me my savings balance
      - how much is left in checking
      - check my account
      - can you look up how much I've got
      - balance please
      - what's in my savings account
      - is there enough in my account
      - how much is available to spend
    persisted_slots: [account]    # After looking at savings, "send 50" means from savings.
    steps:
      - collect: account
      - action: get_balance
      - action: utter_balance

  block_card:
    name: block a card
    description: Block a card that is lost or stolen.
    examples:
      - block my card
      - I lost my debit card
      - my credit card was stolen
      - freeze my card
      - someone took my wallet
      - I can't find my card
      - please lock my card, somebody else is using it
      - cancel my card
    steps:
      - collect: card
      - action: find_card
      - collect: confirm
        confirms: true
        utter: utter_confirm_block
        next:
          - if: slots.confirm
            then: block
          - else:
              - action: utter_not_blocked
                next: END
      - id: block
        action: block_card
      - action: utter_blocked

responses:
  utter_greet:
    text: Hello, I'm Ada. I can send money, tell you your balance or block a card.
  utter_ask_recipient:
    text: Who would you like to send money to?
  utter_ask_amount:
    text: How much should I send to {recipient}?
  utter_ask_account:
    text: Checking or savings?
  utter_bad_amount:
    text: The amount must be more than zero, in whole cents.
  utter_not_enough:
    template: You have {{ available | money }} in {{ account }}, which is not enough to send {{ amount | money }}.
  utter_confirm_transfer:
    template: Send {{ amount | money }} to {{ recipient }} from your {{ account }} account?
  utter_sent:
    template: I sent {{ amount | money }} to {{ recipient }}. Your reference is {{ transfer.id }}.
  utter_not_sent:
    text: All right, I haven't sent anything.
  utter_balance:
    template: Your {{ account }} balance is {{ get_balance.balance | money }}.
  utter_ask_card:
    text: Which card should I block?
  utter_already_blocked:
    text: Your {card} card is already blocked.
  utter_confirm_block:
    text: Block your {card} card ending in {find_card.last_digits}?
  utter_blocked:
    text: Your {card} card is blocked. A new one will reach you within five business days.
  utter_not_blocked:
    text: All right, your card stays active.

  opening_hours:
    text: Our branches are open from 9 to 5, Monday to Friday.
    examples:
      - when are you open
      - what time do you close
      - what are your opening hours
      - are branches open on Saturday
      - are you open on the weekend
      - branch hours
  transfer_time:
    text: A transfer arrives within one business day.
    examples:
      - how long does a transfer take
      - when will the money arrive
      - how many days until they get it
      - how soon will she receive the payment
      - how long will it take
  fees:
    text: Transfers are free, and our accounts have no monthly fee.
    examples:
      - are there any fees
      - how much does a transfer cost
      - do you charge for sending money
      - is there a monthly charge on my account
      - is it free
      - what will this cost me
  change_pin:
    text: You can change your PIN at any of our cash machines, under PIN services.
    examples:
      - how do I change my PIN
      - I forgot my PIN
      - I want a new PIN number
      - can I reset the PIN of my card
  interest:
    text: Savings earn 3% a year, paid monthly. Checking accounts earn no interest.
    examples:
      - what is the interest rate
      - how much interest do my savings earn
      - do I get interest on my account
      - what rate do you pay on savings
